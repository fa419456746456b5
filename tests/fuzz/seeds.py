"""Makes the fuzzer's first inputs from our fixtures, our programs, and the files that our tests write."""

import gzip
import hashlib
import os
import re
import sqlite3
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
FIXTURES = ROOT / "tests/fixtures"
LARGEST = 48 << 10
Seeds = Iterator[tuple[str, bytes]]


def joined(files: dict[str, bytes]) -> bytes:
    """As kFileMark of targets.h."""
    return b"".join(b"\n~~~~FILE %s\n%s" % (name.encode(), content) for name, content in files.items())


def folder_seed(files: list[Path]) -> bytes:
    return joined({file.name: file.read_bytes() for file in sorted(files) if file.is_file()})


def small_pages(database: bytes, scratch: Path) -> bytes:
    """Most of a small database is empty, and changing that finds nothing."""
    copy = scratch / "copy.db"
    copy.write_bytes(database)
    try:
        connection = sqlite3.connect(copy)
        connection.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM")
        connection.close()
    except sqlite3.Error:
        return database
    return copy.read_bytes()


def classified(file: Path, scratch: Path) -> Seeds:
    content = file.read_bytes()
    if file.suffix == ".gz" and FIXTURES in file.parents:
        content = gzip.decompress(content)
    if content.startswith(b"\x89LSC"):
        yield "lsc", content
    elif content.startswith(b"SQLite"):
        yield "sqlite", small_pages(content, scratch)
    elif content.startswith((b"\x7fELF", b"__CLANG_OFFLOAD", b"CCOB")):
        yield "code", content
    elif b"TraceFileVersion" in content[:200]:
        yield "atp", content
    elif b"NCCL INFO" in content or b"opCount" in content or "log" in file.name:
        yield "logs", content[: LARGEST // 4]
    elif content.lstrip().startswith((b"[", b"{")):
        yield "json", content
    elif ".csv" in file.name:
        yield "csv", content
    elif content.startswith(b"\n"):
        yield "perfetto", content


def file_seeds(scratch: Path) -> Seeds:
    kept = scratch / "kept"
    kept.mkdir()
    environment = os.environ | {"TEST_KEEP_FILES": str(kept), "LANESCOPE_SAMPLES": str(scratch / "none")}
    subprocess.run([BUILD / "tests/bin/test_formats"], env=environment, stdout=subprocess.DEVNULL, check=True)
    for layout in ("rccl-json", "rccl-binary-a", "rccl-binary-b"):
        convert = [BUILD / "bin/lanescope", "convert", FIXTURES / "nvidia-job/kinds", "--format", layout]
        subprocess.run([*convert, "-o", kept / f"log-{layout}"], capture_output=True, check=True)
    for place in (kept, FIXTURES, BUILD / "tests/code"):
        for file in place.rglob("*"):
            if file.is_file() and file.stat().st_size < 8 * LARGEST:
                yield from classified(file, scratch)
    for folder in [*kept.iterdir(), FIXTURES / "traces"]:
        if len(tables := list(folder.glob("*.csv"))) > 1:
            yield "csv", folder_seed(tables)
    for folder in (FIXTURES / "launch-1").iterdir():
        yield "launch", folder_seed(list(folder.iterdir()))


def chunks_of(process_file: bytes) -> dict[str, bytes]:
    """As capture/spool/layout.h lays them out."""
    chunks = {}
    for offset in range(64 << 10, len(process_file), 256 << 10):
        (progress,) = struct.unpack_from("<I", process_file, offset)
        if size := progress & 0x7FFF_FFFF:
            chunks[str(offset)] = process_file[offset : offset + min(size, LARGEST // 2)]
    return chunks


def recorded_seeds(scratch: Path) -> Seeds:
    lanescope = BUILD / "bin/lanescope"
    programs = BUILD / "tests/programs"
    commands = [[programs / "system" / name] for name in ("cli_scale", "console_source", "console_inlined")]
    for number, command in enumerate([*commands, [programs / "opencl_storm", "launch", "3"]]):
        capture, spool, launch = (scratch / f"{name}-{number}" for name in ("capture", "spool", "launch"))
        copying = ["sh", "-c", '"$@"; cp -r "$LANESCOPE_SPOOL/processes" "$0"', spool, *command]
        record = [lanescope, "record", "--emulate", "--dump", "--no-source", "--backtrace", "-o", capture]
        subprocess.run([*record, "--", *copying], capture_output=True, check=True)
        subprocess.run(
            [lanescope, "extract", capture, "--launch", "0", "-o", launch], capture_output=True, check=True
        )
        yield "lsc", capture.read_bytes()
        yield "launch", folder_seed(list(launch.iterdir()))
        for file in spool.iterdir():
            yield "spool", joined(chunks_of(file.read_bytes()))


def machine_code_seeds(scratch: Path) -> Seeds:
    # By their places in code_targets.cpp.
    for gpu, name in ((0, "gfx90a"), (1, "gfx942"), (2, "gfx1030"), (4, "gfx1100")):
        for file in [*(FIXTURES / "triton").glob(f"*.{name}.co"), *BUILD.glob(f"tests/code/lane*_{name}.co")]:
            subprocess.run(["llvm-objcopy-19", "-Obinary", "-j.text", file, scratch / "text"], check=True)
            text = (scratch / "text").read_bytes()
            for start in range(0, min(len(text), 1 << 15), 64):
                yield "interpreter", bytes([gpu]) + text[start : start + 64]


def text_seeds() -> Seeds:
    tests = "".join(file.read_text() for file in (ROOT / "tests/e2e/console").glob("*.cpp"))
    for command in re.findall(r'\b(?:run|valueOf)\("([^"\\]+)"', tests):
        yield "console", f"break 16\ncontinue\n{command}".encode()
        yield (
            "expression",
            re.sub(r"^(print|p|x|whatis)\b|^", " ", command, count=1).replace(" /", "/").encode(),
        )
    for transcript in FIXTURES.rglob("*.mi"):
        for line in transcript.read_bytes().splitlines():
            yield "mi", re.sub(rb"^[<>] ?", b"", line)[:4096]
    for source in (ROOT / "tests").rglob("*.cl"):
        yield "opencl", b"-D SIZE=4 -cl-std=CL2.0\n" + source.read_bytes()
    declarations = (ROOT / "tests/unit/arguments/opencl_types_test.cpp").read_text()
    for source in re.findall(r'"((?:[^"\\]|\\.)*[;#](?:[^"\\]|\\.)*)"', declarations):
        yield "opencl", b"\n" + source.replace("\\n", "\n").encode()
    for file in [*BUILD.glob("tests/code/*.co"), *BUILD.glob("tests/programs/system/*")]:
        for name in set(re.findall(rb"\b_Z\w{4,300}", file.read_bytes())):
            yield "symbol", name


def write_seeds(corpora: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for seeds in (
            file_seeds(scratch),
            recorded_seeds(scratch),
            machine_code_seeds(scratch),
            text_seeds(),
        ):
            for target, content in seeds:
                if len(content) <= LARGEST:
                    (corpora / target).mkdir(parents=True, exist_ok=True)
                    (corpora / target / hashlib.sha1(content).hexdigest()).write_bytes(content)
