#!/usr/bin/env python3
"""Counts the instructions on each path of the twin's kernels, and writes them into paths.def.

usage: count_instructions.py [--check] [gfx1030] [sm_90]

A comment `// path: NAME` in the twin starts a region, which lasts until the next such comment or
`// path ends`. `, N copies` says that the kernel holds the region N times. Debug information gives
each instruction its chain of inlined calls, and it counts for the innermost region on that chain.

gfx1030 needs clang and LLVM's tools; sm_90 needs nvcc and nvdisasm.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TWIN = ROOT / "tests/silicon/twin"
TABLE = ROOT / "model/bvh/paths.def"
FLAGS = ["-O3", "-std=c++17", f"-I{ROOT}/include", f"-I{ROOT}/model", str(TWIN / "kernels.cu")]
UNITS = ["valu", "scalar", "lds", "memory"]

Place = tuple[str, int]


class Region(NamedTuple):
    path: str
    copies: int


class Instruction(NamedTuple):
    kernel: str
    registers: int  # Of the kernel.
    unit: str
    places: list[Place]  # Innermost first.


def run(*command: str, given: str = "") -> str:
    """Gives both of the command's outputs."""
    done = subprocess.run(command, input=given, capture_output=True, errors="surrogateescape")
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout + done.stderr


def read_regions() -> dict[Place, Region]:
    regions = {}
    for source in TWIN.glob("*.cuh"):
        region = None
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if start := re.search(r"// path: (\w+)(?:, (\d+) copies)?", line):
                region = Region(start[1], int(start[2] or 1))
            elif "// path ends" in line:
                region = None
            elif region:
                regions[source.name, number] = region
    return regions


def gfx1030_unit(opcode: str) -> str:
    if opcode.startswith(("global_", "flat_", "buffer_")):
        return "memory"
    return {"v": "valu", "ds": "lds"}.get(opcode.split("_")[0], "scalar")


def gfx1030_instructions(folder: str) -> Iterator[Instruction]:
    binary = f"{folder}/kernels.o"
    assembly = run("clang", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-g", "-S",
                   "-ffp-contract=off", "--offload-arch=gfx1030", "-o", "-", *FLAGS)
    # In one section, every instruction has an address of its own.
    assembly = re.sub(r"\.section\s+\.text\..*", ".text", assembly)
    run("clang", "-x", "assembler", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-c", "-o",
        binary, "-", given=assembly)

    listing = run("llvm-objdump", "-d", "--mcpu=gfx1030", binary)
    found = re.findall(r"^\s+(\w+)\s.*// ([0-9A-F]+):", listing, re.MULTILINE)
    addresses = "".join(f"0x{address}\n" for _, address in found)
    registers = dict(re.findall(r"\.amdhsa_kernel (\w+).*?next_free_vgpr (\d+)", assembly, re.S))
    chains = run("llvm-symbolizer", "--no-demangle", f"--obj={binary}", given=addresses)
    for (opcode, _), chain in zip(found, chains.strip().split("\n\n")):
        places = [(name, int(line)) for name, line in re.findall(r"([\w.]+):(\d+):\d+", chain)]
        if opcode not in ("s_nop", "s_code_end"):
            kernel = chain.splitlines()[-2].removesuffix(".kd")
            yield Instruction(kernel, int(registers[kernel]), gfx1030_unit(opcode), places)


def sm_90_unit(opcode: str) -> str:
    """Control flow counts as scalar, as it does on RDNA 2."""
    if opcode in ("BRA", "BSSY", "BSYNC", "CALL", "WARPSYNC", "EXIT"):
        return "scalar"
    if opcode in ("LDG", "STG", "LD", "ST", "ATOMG", "ATOM", "RED", "REDG", "LDL", "STL"):
        return "memory"
    return "lds" if opcode in ("LDS", "STS", "ATOMS", "SHFL", "REDUX", "BAR") else "valu"


def sm_90_instructions(folder: str) -> Iterator[Instruction]:
    binary = f"{folder}/kernels.cubin"
    usage = run("nvcc", "-arch=sm_90", "-fmad=false", "-lineinfo", "--resource-usage", "-cubin",
                "-o", binary, *FLAGS)
    registers = dict(re.findall(r"properties for (\w+).*?Used (\d+) registers", usage, re.S))

    listing = run("nvdisasm", "--print-code", "--print-line-info-inline", binary)
    for section in re.split(r"\.section\s+\.text\.", listing)[1:]:
        # After the last EXIT come subroutines for rare operands and for divergent shuffles.
        lines = section[: section.rindex("EXIT")].splitlines()
        kernel = lines[0].split(",")[0]
        places: list[Place] = []
        chain: list[Place] = []
        for line in lines:
            if place := re.search(r'//## File "[^"]*?([\w.]+)", line (\d+)', line):
                chain.append((place[1], int(place[2])))
            elif opcode := re.match(r"\s+/\*[0-9a-f]+\*/\s+(?:@!?\w+\s+)?([A-Z][A-Z0-9]*)", line):
                places, chain = chain or places, []
                yield Instruction(kernel, int(registers[kernel]), sm_90_unit(opcode[1]), places)


def count_paths(instructions: Iterator[Instruction]) -> dict[str, list[int]]:
    """Where several kernels hold a path, takes the most instructions and the fewest registers."""
    regions = read_regions()
    counts: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    registers: dict[str, int] = {}
    for instruction in instructions:
        region = next((regions[place] for place in instruction.places if place in regions), None)
        if region:
            units = counts[region.path].setdefault(instruction.kernel, dict.fromkeys(UNITS, 0.0))
            units[instruction.unit] += 1 / region.copies
            registers[instruction.kernel] = instruction.registers

    paths = {}
    for path, kernels in counts.items():
        longest = max(kernels.values(), key=lambda units: sum(units.values()))
        paths[path] = [round(count) for count in longest.values()]
        paths[path].append(min(registers[name] for name in kernels))
    return paths


def main(arguments: list[str]) -> int:
    compilers = {"gfx1030": gfx1030_instructions, "sm_90": sm_90_instructions}
    table = before = TABLE.read_text()
    for target in [name for name in arguments if name != "--check"] or compilers:
        with tempfile.TemporaryDirectory() as folder:
            paths = count_paths(compilers[target](folder))
        for path, counts in paths.items():
            row = rf"(RTU_PATH\({path},.*{target.upper()})\([^)]*\)"
            table, rows = re.subn(row, rf"\1({', '.join(map(str, counts))})", table)
            if rows != 1:
                sys.exit(f"{TABLE}: error: no row for the path {path}")

    if "--check" in arguments and table != before:
        sys.exit(f"{TABLE}: error: the counts differ from the twin's; run {sys.argv[0]}")
    TABLE.write_text(table)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
