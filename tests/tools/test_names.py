"""kport's headers leave every name to the user's macros, but for those that are documented."""

import re

from support import KPORTCC, LLVM, SOURCE, Case

INCLUDE = SOURCE / "include/kport"
HEADERS = [path for path in sorted(INCLUDE.rglob("*.h*")) if path.name != "plugin.h"]
EVERY_MACRO = (SOURCE / "tests/tools/names/every_macro.c").read_text()
EACH_FAMILY = ["--targets", "x86-64,aarch64,sm_70,gfx90a,spirv"]
NO_CODE = r"""/\*[\s\S]*?\*/|//.*|"(?:\\.|[^"\\\n])*"|'\\?.'|include(_next)?[ (]*<.*?>"""
NOT_THE_USERS = r"kp_|KP_|KPORT_|__|_[A-Z]|u?int((_fast)?\d+|ptr)_t$|U?INT(_FAST)?\d+_"
KEYWORDS = """alignas alignof and auto bool break case char class const const_cast constexpr continue decltype default defined
    delete do double else enum explicit extern false float for friend goto if inline int long namespace new noexcept not nullptr
    operator or private protected public reinterpret_cast requires return short signed sizeof static static_assert static_cast
    struct switch template this true typedef typename union unsigned using void volatile while xor NULL size_t"""

# The names that the manual, C or CUDA gives to what these headers have, as patterns.
MATH = r"""(c?(a?(cos|sin|tan)h?|abs|exp|log|pow|sqrt)|atan2|cbrt|ceil|copysign|erfc?|exp2|expm1|fabs|fdim|floor|fma|fmax|fmin|fmod
    |frexp|hypot|i?logb|ldexp|[lt]gamma|l*(rint|round)|log(10|1p|2)|modf|nan|nearbyint|next(after|toward)|remainder|remquo|scalbl?n
    |trunc|rsqrt|sincos|carg|cimag|conj|cproj|creal)[fl]? | is(finite|greater(equal)?|inf|less(equal|greater)?|nan|normal|unordered)
    | fpclassify|signbit|INFINITY|NAN|HUGE_VAL[FL]?|M(ATH)?_\w+|FP_\w+|float_t|double_t|math_errhandling"""
LIBC = r"""assert|NDEBUG|complex|I|CMPLXF?|EXIT_\w+|FILE|PRI\w+|abort|exit|(m|c|re)alloc|free|rand|(f|sn)?printf|puts|std(in|out|err)
    | str(cmp|cpy|len)|mem(chr|cmp|cpy|move|set)|l*abs|l*div(_t)?|quot|rem"""
SPECIAL = r"((sin|cos|sincos)pi|exp10|rcbrt|erfc?inv|erfcx|normcdf(inv)?|r?norm([34]d)?|rhypot|fdivide|cyl_bessel_i[01]|[jy][01n])f?"
CUDA = r"""w|(u|ll|ull)?(min|max)|dim3|u?(char|short|int|long|longlong|float|double)[1-4]|(thread|block)Idx|(block|grid)Dim|warpSize
    | printf|l*abs|(|safe|unsafe)[aA]tomic[A-Z]\w+|(nv_)?(half|bfloat16)2?|h2?rcp|cu(fft)?[A-Z]\w+|hip[A-Z]\w+|HIP_\w+|CUDA\w+"""
GROUPS = r"""cooperative_groups|(thread|grid|coalesced)_group|thread_block(_tile)?|block_tile_memory|this_(grid|thread|thread_block)
    | coalesced_threads|(tiled|labeled|binary)_partition|size|sync|synchronize|is_valid|num_(threads|blocks)|dim_(threads|blocks)
    | (thread|block|group)_(rank|index|dim|size)|meta_group_(rank|size)|all|any|ballot|match_(all|any)|shfl\w*|reduce|\w+clusive_scan
    | plus|less|greater|bit_(and|or|xor)"""
DOCUMENTED = {
    ".": "x|y|z",
    "types.h|cpu_entry.h": "blocks|threads|elems|kind|chunk",
    "loops.h|ranges.hpp": "global|local",
    "random.h": "word",
    "declare.h": "reassociate|on",
    "ranges.hpp|view.hpp": r"kp|(uniform|independent)_\w+|begin|end|view|data|extents?|strides?|size",
    "random.h|/libc|/math/|/supplied/|/cuda/": MATH,
    "/libc/|/supplied/": LIBC,
    "/supplied/|/cuda/": SPECIAL,
    "/cuda/": CUDA,
    "cooperative_groups.h": GROUPS,
    "torch_halves.hpp": "at|c10|Half|BFloat16|from_bits(_t)?",
    "accessors.hpp": r"at|torch|\w*TensorAccessor\d*|\w+PtrTraits|PtrType|data|size|stride",
}


def code_of(text):
    return re.sub(NO_CODE, " ", text.replace("\\\n", ""))


def words_in(text):
    words = set(re.findall(r"(?<!\w)(?<!\d\.)[A-Za-z_]\w*", text)) - set(KEYWORDS.split())
    return {word for word in words if not re.match(NOT_THE_USERS, word)}


def undocumented(words, headers):
    for files, names in DOCUMENTED.items():
        if any(re.search(files, str(header.relative_to(SOURCE))) for header in headers):
            words = {word for word in words if not re.fullmatch(names, word, re.X)}
    return words


def exposed_words(header):
    """Those that a macro of the user's would replace."""
    code, words = code_of(header.read_text()), set()
    # The fields of the host's structs are in the reference.
    if header.name == "kport.h":
        code = re.sub(r"typedef struct \w+ \{[^}]*\}", "", code)
    for line in code.splitlines():
        macro = re.match(r"#define \w+\((.*?)\)", line)
        # A word that is pasted is safe. One that a macro is given may be, which only a compile can tell.
        line = re.sub(r"^# *(pragma.*|\w+)|\w*##\w*|KP_DETAIL_FIELD\(\w+\)", " ", line)
        if re.search(r"\b(KP_DETAIL_\w+|define|apply)\(", line):
            line = re.sub(r"(?<=[(,]) *\w+(?=[,)])", "", line)
        words |= words_in(line) - words_in(macro[1] if macro else "")
    return words - set(re.findall(r"!defined\((\w+)\)", code)) - set_aside(header)


def set_aside(header):
    return set(re.findall(r'#pragma push_macro\("(\w+)"\)', header.read_text()))


class Headers(Case):
    def test_each_name_is_reserved_or_documented(self):
        found = {header.name: undocumented(exposed_words(header), [header]) for header in HEADERS}
        self.assertEqual({name: words for name, words in found.items() if words}, {})

    def test_no_header_undefines_a_macro_of_the_users(self):
        for header in HEADERS:
            gone = words_in(" ".join(re.findall(r"# *undef (\w+)", header.read_text()))) - set_aside(header)
            self.assertLessEqual(gone, {"assert", "isnan", "isinf", "isfinite", "signbit"}, header)

    def test_the_sample_has_every_macro(self):
        text = "".join(header.read_text() for header in [*INCLUDE.glob("kernel/*.h"), INCLUDE / "types.h"])
        macros = set(re.findall(r"\*/\n#define ((?:kp|KP)_(?!detail|DETAIL)\w+)", text))
        self.assertGreater(len(macros), 70)
        self.assertEqual(macros - set(re.findall(r"\w+", EVERY_MACRO)), set())


class Macros(Case):
    """Each word of the headers, of their comments and of what kportcc writes is a macro that nothing may use."""

    def all_words(self):
        writers = [SOURCE / "src/kportcc/front/entries.c", SOURCE / "src/kportcc/emit/launchers.c"]
        text = " ".join(path.read_text() for path in HEADERS + writers)
        parts = re.findall(r"[A-Za-z\d]+", text)
        return words_in(
            " ".join([text, *parts, *"abcdefghijklmnopqrstuvwxyz", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"])
        )

    def system_words(self, language, *headers):
        source = "".join(f"#include <{header}>\n" for header in headers)
        text = self.output(LLVM / "clang", "-E", "-dD", "-P", "-x", language, "-", input=source)
        return words_in(re.sub(r"(?m)^#(define (\w+).*|.*)", r"\2", code_of(text)))

    def build(self, name, includes, body, early, late, *flags):
        """The early macros come before kport's headers, and the late ones after them."""
        self.write("early.h", "".join(f"#define {word} @\n" for word in early))
        source = [f"#include <{header}>\n" for header in includes]
        source += [f"#ifndef {word}\n#error {word} is lost\n#endif\n" for word in early]
        source += [f"#undef {word}\n#define {word} @\n" for word in late]
        self.output(
            *KPORTCC, *flags, "-include", "early.h", self.write(name, "".join(source) + body), "-o", "k.kp.c"
        )

    def kernel_words(self, headers):
        used = words_in(code_of(EVERY_MACRO)) | {"reassociate", "on", "global", "local"}
        words = self.all_words() - used - self.system_words("c", "stddef.h", "stdbool.h", "stdint.h")
        early = undocumented(words, headers)
        return early, words - early - set("xyz")

    def test_in_c(self):
        early, late = self.kernel_words(list(INCLUDE.glob("kernel/*.h")) + [INCLUDE / "types.h"])
        self.assertLessEqual(
            {*"NTUFBAinw", "BIAS", "min", "max", "size", "value", "index", "count", "f32"}, early
        )
        self.build("k.c", ["kport/kernel.h"], EVERY_MACRO, early, late, *EACH_FAMILY)
        self.build(
            "k.c", ["kport/kernel.h"], EVERY_MACRO, early, late, "--targets", "x86-64", "--check", "-O0"
        )

    def test_in_cpp(self):
        early, late = self.kernel_words(list(INCLUDE.glob("kernel/*.h*")) + [INCLUDE / "types.h"])
        self.build("k.cpp", ["kport/kernel.hpp"], EVERY_MACRO, early, late, *EACH_FAMILY, "--check")

    def test_in_cuda_and_hip(self):
        system = "assert.h initializer_list limits.h new string.h sys/types.h stddef.h stdint.h".split()
        words = self.all_words() - self.system_words("c++", *system) - set("xyz")
        early = undocumented(words, [header for header in HEADERS if "/libc" not in str(header)])
        folder = INCLUDE / "cuda/include"
        includes = [path.relative_to(folder) for path in sorted(folder.rglob("*.h"))]
        kernel = (
            "__global__ void my_kernel(int *my_ints) { __syncthreads(); *my_ints = __shfl_sync(3, 1, 0); }"
        )
        flags = [*EACH_FAMILY, *(f"-D{word}=@" for word in early)]
        for name in "k.cu", "k.hip":
            own = [path for path in includes if name == "k.hip" or path.parts[0] != "hip"]
            self.build(name, own, kernel, [], words - early, *flags)

    def test_in_host_code(self):
        self.write("kernels.h", "#include <kport/kernel.h>\n" + EVERY_MACRO)
        self.output(
            *KPORTCC, "--targets", "x86-64", "-O0", self.write("k.c", '#include "kernels.h"'), "-o", "k.kp.c"
        )
        fields = words_in(
            " ".join(re.findall(r"struct \w+ \{[^}]*", code_of((INCLUDE / "kport.h").read_text())))
        )
        early, _ = self.kernel_words(list(INCLUDE.glob("kernel/*.h*")) + [INCLUDE / "types.h"])
        early -= fields | self.system_words("c", "math.h") | {word for word in early if word[0] == "_"}
        self.write("early.h", "".join(f"#define {word} @\n" for word in early))
        self.write("late.c", '#include "k.kp.h"\n#include <kport/algorithms.h>\n#include "k.kp.c"\n')
        for compiler in "gcc", LLVM / "clang":
            self.output(compiler, "-fsyntax-only", "-I", INCLUDE.parent, "-include", "early.h", "late.c")
        self.write("host.cpp", "#include <kport/kernel.hpp>\n" + EVERY_MACRO)
        self.output("g++", "-fsyntax-only", "-Wall", "-Werror", "-I", INCLUDE.parent, "host.cpp")
