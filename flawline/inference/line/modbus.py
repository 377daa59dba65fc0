"""The Modbus TCP server that the PLC polls."""

import asyncio
import threading
import time
from concurrent.futures import Future
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from flawline.inference.line.listening import cannot_listen, listening_socket
from flawline.inference.line.registers import MODBUS, Register, Registers
from flawline.inference.line.settings import ModbusOutput

_REGISTER_FUNCTIONS = (3, 4, 6, 16, 23)
_ANY_UNIT = 0
_SILENCE = 5  # seconds without a request, after which the PLC counts as away
_MAX_SILENCE = 600  # after which a connection is closed: a PLC that loses power never closes its own


class ModbusServer:
    name = MODBUS

    def __init__(self, settings: ModbusOutput, registers: Registers) -> None:
        self._address, self._registers = (settings.host, settings.port), registers
        self._asked = time.monotonic()
        self.polled = False
        self._loop = asyncio.new_event_loop()
        self._server: ModbusTcpServer | None = None

    @property
    def problem(self) -> str:
        return "" if time.monotonic() < self._asked + _SILENCE else "No PLC is reading the verdicts."

    def start(self) -> None:
        listening_socket("Modbus", *self._address).close()  # pymodbus does not say why it cannot listen
        threading.Thread(target=self._loop.run_forever, name=self.name, daemon=True).start()
        try:
            self._call(self._listen()).result()
        except RuntimeError as error:
            raise cannot_listen("Modbus", *self._address, error) from None

    def close(self) -> None:
        if self._server:
            self._call(self._server.shutdown()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _call(self, coroutine: Any) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _listen(self) -> None:
        ours = SimData(0, Register.ACKNOWLEDGE, datatype=DataType.REGISTERS, readonly=True)
        theirs = SimData(Register.ACKNOWLEDGE, max(Register) + 1 - Register.ACKNOWLEDGE, datatype=DataType.REGISTERS)
        device = SimDevice(_ANY_UNIT, [ours, theirs], action=self._serve)
        self._server = ModbusTcpServer(device, address=self._address, max_silence=_MAX_SILENCE)
        await self._server.serve_forever(background=True)

    async def _serve(
        self, function: int, _start: int, address: int, _count: int, registers: list[int], written: Any
    ) -> ExcCodes | None:
        """It never yields, so one request sees one verdict."""
        if function not in _REGISTER_FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        self._asked, self.polled = time.monotonic(), True
        for register, value in enumerate(written or (), address):
            self._registers.write(register, value)
        if not written and address < Register.ACKNOWLEDGE:
            registers[: Register.ACKNOWLEDGE] = self._registers.read()
        return None
