"""Prints the GPUs that PyTorch can use, as JSON. A worker runs this in a process of its own."""

import json

import torch

if __name__ == "__main__":
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    devices = map(torch.cuda.get_device_properties, range(count))
    print(json.dumps([{"uuid": str(one.uuid), "name": one.name, "memory": one.total_memory} for one in devices]))
