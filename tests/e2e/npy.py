"""Reads and writes .npy files, so that the tests need no NumPy."""
import ast
import struct

CODES = {"f2": "e", "f4": "f", "f8": "d", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I",
         "i8": "q", "u8": "Q"}


def encode(values, kind="f4", shape=None, order="<", fortran=False, version=1):
    header = f"{{'descr': '{order}{kind}', 'fortran_order': {fortran}, 'shape': {shape or (len(values),)}, }}\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return (b"\x93NUMPY" + bytes([version, 0]) + length + header.encode()
            + struct.pack(f"{order}{len(values)}{CODES[kind]}", *values))


def decode(data):
    """The values, the type and the shape."""
    end = 10 + struct.unpack_from("<H", data, 8)[0]
    assert data[:8] == b"\x93NUMPY\x01\x00" and end % 64 == 0
    header = ast.literal_eval(data[10:end].decode())
    kind = header["descr"][1:]
    return [value for value, in struct.iter_unpack("<" + CODES[kind], data[end:])], kind, header["shape"]
