"""Making the most of the device, and saying so when its memory runs out."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import psutil
import torch
from timm.layers.norm_act import BatchNormAct2d
from timm.models.mobilenetv3 import MobileNetV3Features
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from flawline.errors import UserError

Forward = Callable[[Tensor], Tensor]

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_SPARE_BYTES = 2**28


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    half: torch.dtype | None  # of mixed precision

    @classmethod
    def choose(cls, precision: str | None) -> Self:
        if torch.cuda.is_available():
            half = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
            return cls(torch.device("cuda"), None if precision == "full" else half)
        mixed = precision == "mixed" if precision else torch.cpu._is_avx512_bf16_supported()
        return cls(torch.device("cpu"), torch.bfloat16 if mixed else None)

    @property
    def gpu(self) -> bool:
        return self.device.type == "cuda"

    def __str__(self) -> str:
        name = torch.cuda.get_device_name() if self.gpu else f"the CPU (threads: {torch.get_num_threads()})"
        return f"{name} in {'mixed' if self.half else 'full'} precision"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.half, enabled=self.half is not None)

    @contextmanager
    def holding(self, network: nn.Module) -> Iterator[None]:
        """Lay the network out for training. Afterwards it is back on the CPU, ready for export."""
        torch.backends.cudnn.benchmark = True
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        quicker = dict(_folded(network)) | ({} if self.gpu else dict(_unslowed(network)))
        for layer, forward in quicker.items():
            layer.forward = forward
        yield
        for layer in quicker:
            del layer.forward
        network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _unslowed(network: nn.Module) -> Iterator[tuple[nn.Module, Forward]]:
    """In bfloat16, oneDNN is several times slower at a depthwise convolution's gradients, unless they are simple."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1 and (layer.weight.requires_grad or layer.stride != (1, 1)):
            yield layer, partial(in_full_precision, layer.forward)


def _folded(network: nn.Module) -> Iterator[tuple[nn.Module, Forward]]:
    """A MobileNet's frozen normalisation, done by the convolution before it. That saves passes over large maps."""
    blocks = (block for net in network.modules() if isinstance(net, MobileNetV3Features) for block in net.modules())
    for layer, norm in (pair for block in blocks for pair in pairwise(block.children())):
        paired = isinstance(layer, nn.Conv2d) and layer.groups == 1 and isinstance(norm, BatchNormAct2d)
        if paired and not any(parameter.requires_grad for parameter in (*layer.parameters(), *norm.parameters())):
            yield layer, fuse_conv_bn_eval(layer.eval(), norm.eval()).forward  # type: ignore[type-var, arg-type]
            yield norm, norm.act.forward  # type: ignore[union-attr]


def in_full_precision(forward: Forward, values: Tensor) -> Tensor:
    with torch.autocast(values.device.type, enabled=False):
        return forward(values.float()).to(values.dtype)


def require_memory(size: int) -> None:
    """Linux grants memory that it does not have and then kills the process, so ask first."""
    if size + _SPARE_BYTES > psutil.virtual_memory().available:
        raise MemoryError


def watching_memory() -> torch.autograd.graph.saved_tensors_hooks:
    """Stops a forward pass that is about to fill the computer's memory."""

    def pack(tensor: Tensor) -> Tensor:
        if tensor.is_cpu:
            require_memory(2 * tensor.nbytes)
        return tensor.detach()

    return torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor)


@contextmanager
def fitting() -> Iterator[None]:
    """Goes around each recipe's `fit`: tunes the process for training, and explains a lack of memory."""
    if platform.libc_ver()[0] == "glibc":
        # By default each step's large tensors are handed back to the system, and paged in again by the next.
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**29)
    torch.set_flush_denormal(True)  # before torch starts its threads, which inherit it
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "DefaultCPUAllocator" not in str(error):
            raise
        raise UserError(
            "Training ran out of memory. Lower the batch size (batch) or the image size (image_size), "
            "or choose a smaller backbone."
        ) from error
    finally:
        torch.set_flush_denormal(False)
