"""From CP-SAT's model files and objects to a CpProblem."""

from pathlib import Path
from typing import Any

from paceline.errors import InstanceError, not_installed
from paceline.problems.cp.model import CpProblem
from paceline.problems.files import read_bytes
from paceline.problems.mip import Mip, MipReader
from paceline.scratch import scratch_file
from paceline.textfiles import format_suffix, read_text

_BINARY = (".pb", ".bin")
_TEXT = (".pbtxt", ".textproto", ".txtpb")


class CpReader:
    """Reads a CpModelProto, as binary or text, and leaves other files to the MIP reader."""

    _mips = MipReader()
    suffixes = (*_BINARY, *_TEXT, *_mips.suffixes)

    def warm(self) -> None:
        self._mips.warm()
        blank_proto()

    def read(self, path: Path) -> CpProblem | Mip:
        if format_suffix(path) in _BINARY:
            return _read_binary(path)
        if format_suffix(path) in _TEXT or ".pb.txt" in path.name.lower():
            return _read_text(path)
        return self._mips.read(path)

    def convert(self, model: Any) -> CpProblem | Mip:
        if isinstance(model, CpProblem):
            return model
        if hasattr(model, "export_to_file"):  # a CpModel, whose only binary output is to a file
            with scratch_file(".pb") as path:
                if not model.export_to_file(str(path)):  # a part of a model would parse too
                    raise InstanceError("CP-SAT could not write the model to a temporary file")
                return CpProblem(blank_proto().FromString(path.read_bytes()))
        if isinstance(model, type(blank_proto())):
            return CpProblem(model.FromString(model.SerializeToString()))
        return self._mips.convert(model)


def blank_proto() -> Any:
    try:
        from ortools.sat.cp_model_pb2 import CpModelProto
    except ModuleNotFoundError as cause:
        raise not_installed("solver 'cpsat'", "cpsat") from cause
    return CpModelProto()


def _read_binary(path: Path) -> CpProblem:
    proto = blank_proto()
    from google.protobuf.message import DecodeError

    try:
        proto.ParseFromString(read_bytes(path))
    except DecodeError as cause:
        raise InstanceError(f"{path}: not a binary CpModelProto, or cut short") from cause
    size = proto.ByteSize()
    proto.DiscardUnknownFields()
    if proto.ByteSize() < size:
        raise InstanceError(f"{path}: not a CpModelProto, or one from a newer OR-Tools")
    return _problem(proto, path)


def _read_text(path: Path) -> CpProblem:
    proto = blank_proto()
    from google.protobuf import text_format

    try:
        text_format.Parse(read_text(path, InstanceError), proto)
    except text_format.ParseError as cause:
        raise InstanceError(f"{path}:{str(cause)[:300]}; expected a CpModelProto") from cause
    return _problem(proto, path)


def _problem(proto: Any, path: Path) -> CpProblem:
    if not proto.variables and not proto.constraints:
        raise InstanceError(f"{path}: holds no variables and no constraints; is it cut short?")
    return CpProblem(proto)
