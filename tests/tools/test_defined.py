"""Where C leaves a result open and devices differ, every image has the one that the manual gives."""

import math
import struct

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, SOURCE, Case, long_test

THREADS = 64
INTEGERS = {
    "int8_t": (8, True),
    "uint8_t": (8, False),
    "int16_t": (16, True),
    "uint16_t": (16, False),
    "int32_t": (32, True),
    "uint32_t": (32, False),
    "int64_t": (64, True),
    "uint64_t": (64, False),
    "signed _BitInt(5)": (5, True),
    "signed _BitInt(40)": (40, True),
    "unsigned _BitInt(40)": (40, False),
}
FORMATS = {"float": "f", "double": "d", "_Float16": "e"}
EDGES = [0.75, 1.5, 300.5, 40000, 65504, 2**31 - 128, 2**31 - 0.5, 2**31, 3e9, 2**32 - 0.5, 2**32, 2**39]
REALS = [sign * x for x in [*EDGES, 2**40, 2**63 - 2**39, 2**63, 2**64, 1e30, math.inf] for sign in (1, -1)]
REALS += [math.nan] * 2 + [0.0] * (THREADS - len(REALS) - 2)
# The low bits of the second number are those of the least integer of any width.
PAIRS = [(n, d) for n in (10, None, -10, 0, -1, 99, 1, -77) for d in (0, -1, 1, 3, -3, 7, 2, -2)]


def wrapped(n, bits, is_signed):
    return (n + (is_signed << bits - 1)) % 2**bits - (is_signed << bits - 1)


def rounded(x, real):
    try:
        return struct.unpack(FORMATS[real], struct.pack(FORMATS[real], float(x)))[0]
    except OverflowError:
        return math.copysign(math.inf, x)


def cast(x, bits, is_signed):
    least = -(is_signed << max(bits, 32) - 1)
    inside = 0 if math.isnan(x) else int(min(max(x, least), least + 2 ** max(bits, 32) - 1))
    return wrapped(inside, bits, is_signed)


def divided(n, d, bits, is_signed):
    """The quotient and the remainder."""
    n, d = wrapped(2 ** (bits - 1) if n is None else n, bits, is_signed), wrapped(d, bits, is_signed)
    quotient = abs(n) // abs(d) * (1 if (n < 0) == (d < 0) else -1) if d else -1
    return wrapped(quotient, bits, is_signed), n - quotient * d


def literal(x):
    return {"inf": "__builtin_inf()", "-inf": "-__builtin_inf()", "nan": '__builtin_nan("")'}.get(
        str(x), float(x).hex()
    )


def kernel(name, rows):
    """Each row is an expression, and what it is in each thread."""
    lines = "".join(f"    y[{n * THREADS} + t] = {text};\n" for n, (text, _) in enumerate(rows))
    return (
        f"KP_KERNEL void {name}(kp_acc acc, int *x) {{\n"
        "    int64_t *y = (int64_t *)x;\n"
        "    const int t = (int)kp_index(acc, KP_BLOCK_THREADS).x;\n"
        f"{lines}}}\n"
    )


def casts():
    for real in FORMATS:
        for name, kind in INTEGERS.items():
            yield f"({name})({real})reals[t]", [cast(rounded(x, real), *kind) for x in REALS]
    yield "(int)(__bf16)(t ? 3e38F : -3e38F)", [-(2**31)] + [2**31 - 1] * (THREADS - 1)
    for name in ("int32_t", "uint8_t", "uint64_t"):
        text = f"__builtin_convertvector(spread_float((float)reals[t]), four_{name})[t % 4]"
        yield text, [cast(rounded(x, "float"), *INTEGERS[name]) for x in REALS]
    yield "(uint32_t)(float)(int16_t)dividends[t]", [max(n or 0, 0) for n, _ in PAIRS]
    for name in ("uint8_t", "int32_t", "uint32_t", "int64_t"):
        for x in (300.5, -1e30, math.nan):
            yield f"({name}){literal(x)}", [cast(x, *INTEGERS[name])] * THREADS


def divisions():
    for name, kind in INTEGERS.items():
        if kind[0] in (8, 16):
            continue
        n = f"({name})(t / 8 == 1 ? 1ULL << {kind[0] - 1} : dividends[t])"
        for part, sign in enumerate("/%"):
            yield f"{n} {sign} ({name})divisors[t]", [divided(*pair, *kind)[part] for pair in PAIRS]
            for d in (0, -1) if kind[0] in (32, 64) else ():
                right = [divided(dividend, d, *kind)[part] for dividend, _ in PAIRS]
                yield f"{n} {sign} ({name}){d}", right
    n = "(t / 8 == 1 ? INT32_MIN : dividends[t])"
    for part, (sign, member) in enumerate([("/", "quot"), ("%", "rem")]):
        right = [divided(*pair, 32, True)[part] for pair in PAIRS]
        yield f"div({n}, divisors[t]).{member}", right
        yield f"(spread_int32_t({n}) {sign} spread_int32_t(divisors[t]))[t % 4]", right
        # The lanes go together here, and the divisor is the same for all.
        for d in (0, -1, 48):
            yield f"t {sign} (x[8191] + {d})", [divided(t, d, 32, True)[part] for t in range(THREADS)]
    yield "kp_divide_up(t - 9, x[8191])", [-1] * THREADS


ROWS = {"casts": list(casts()), "divisions": list(divisions())}
ARITHMETIC = (
    f"""#include <stdlib.h>
static const double reals[] = {{{", ".join(map(literal, REALS))}}};
static const int dividends[] = {{{", ".join(str(n or 0) for n, _ in PAIRS)}}};
static const int divisors[] = {{{", ".join(str(d) for _, d in PAIRS)}}};
#define FOUR(T) typedef T four_##T __attribute__((vector_size(4 * sizeof(T)))); \\
    static four_##T spread_##T(T x) {{ four_##T all = {{x, x, x, x}}; return all; }}
FOUR(float) FOUR(int32_t) FOUR(uint8_t) FOUR(uint64_t)
"""
) + "".join(kernel(name, rows) for name, rows in ROWS.items())

# What the threads that have set the variable leave, and the others.
UNSET = {
    "as_a_divisor": (20, 1),
    "as_a_shift_count": (3200, 1),
    "in_a_cast": (5, 1),
    "as_a_condition": (7, 1),
    "as_a_bound": (10, 1),
    "in_a_switch": (50, 1),
    "never_set_where_tested": (5, 1),
    "in_a_large_array": (5, 1),
    "in_a_struct_that_a_helper_tests": (5, 1),
    "as_a_pointer_that_is_tested": (5, 1),
}
UNSET_WORDS = {name: [setters, others, others, others] * 16 for name, (setters, others) in UNSET.items()}

OWN_ALIASES = {f"atomics_on_{name}": [11, 7, 9] for name in ("floats", "doubles", "long_longs")}
ALIASES = {"as_a_float": [0x40000000] * 2, "as_halves_of_a_word": [3 << 16], "over_its_bound": [4] * 4}


class Defined(Case):
    def check_arithmetic(self, *flags, suffix=".c", devices=EVERYWHERE):
        self.output(*KPORTCC, "-w", *flags, self.write("k" + suffix, HEADER + ARITHMETIC), "-o", "k.kpb")
        for device in devices:
            found = self.results("k.kpb", 1, THREADS, 8192, list(ROWS), EVERYWHERE[device])
            for name, rows in ROWS.items():
                longs = struct.unpack("4096q", struct.pack("8192i", *found[name]))
                for n, (text, right) in enumerate(rows):
                    with self.subTest(f"{text} on {device}"):
                        got = list(longs[n * THREADS : (n + 1) * THREADS])
                        self.assertEqual(got, [wrapped(value, 64, True) for value in right])

    def test_casts_and_divisions(self):
        self.check_arithmetic(*QUICK_TARGETS, "--check", "--vectors=always")

    def test_casts_and_divisions_in_cpp_without_the_optimiser(self):
        self.check_arithmetic("--targets", "x86-64", "-O0", suffix=".cpp", devices=["pthreads"])

    @long_test
    def test_casts_and_divisions_at_each_level(self):
        for level in "013":
            self.check_arithmetic(*QUICK_TARGETS, "--check", f"-O{level}", suffix=".cpp")

    def test_an_unset_value_harms_no_other_lane(self):
        source = (SOURCE / "tests/tools/ordinary/unset.c").read_text()
        blob = self.compile(source, *QUICK_TARGETS, "--check", "--vectors=always", "-w")
        for device, env in EVERYWHERE.items():
            found = self.results(blob, 1, THREADS, 3 * THREADS, list(UNSET), env)
            for name, words in UNSET_WORDS.items():
                with self.subTest(f"{name} on {device}"):
                    self.assertEqual(found[name][:THREADS], words)

    def check_aliases(self, expected, *flags):
        blob = self.compile((SOURCE / "tests/tools/ordinary/aliases.c").read_text(), *QUICK_TARGETS, *flags)
        for device, env in EVERYWHERE.items():
            found = self.results(blob, 1, 1, 128, list(expected), env)
            for name, words in expected.items():
                with self.subTest(f"{name} on {device}"):
                    self.assertEqual(found[name], words + [0] * (128 - len(words)))

    def test_pointers_of_two_types_may_name_the_same_memory(self):
        self.check_aliases({**ALIASES, **OWN_ALIASES}, "--check")

    def test_kports_own_functions_are_right_under_strict_aliasing(self):
        self.check_aliases(OWN_ALIASES, "--check", "-fstrict-aliasing")

    def test_constants_that_clang_folds(self):
        source = """#define OVER(a, b) ((a) / (b))
            #define NONE 0
            static const uint8_t table[] = {(uint8_t)300.5, (uint8_t)(2 * 129.0F), (uint8_t)-1.5};
            KP_KERNEL void k(kp_acc acc, int *x) {
                const int zero = 0, fine = OVER(9, 2);
                const int8_t narrow = (int8_t)-200.5;
                x[0] = 7 / 0, x[1] = 7 % zero + 1, x[2] = OVER(7, 0), x[3] = 7U / NONE > 9;
                x[4] = INT32_MIN / -1, x[5] = INT32_MIN % -1 + 3, x[6] = fine, x[7] = narrow;
                x[8] = table[x[20]], x[9] = table[x[20] + 1], x[10] = table[x[20] + 2], x[11] = LAST;
            }"""
        right = [-1, 8, -1, 1, -(2**31), 3, 4, 56, 44, 2, 0, 5]
        heads = {
            "k.c": "#define LAST 5 % 0\n",
            "k.cpp": "template <int N> int rest() { return 5 % N; }\n#define LAST rest<0>()\n",
        }
        for name, head in heads.items():
            self.output(
                *KPORTCC, "-w", *QUICK_TARGETS, self.write(name, HEADER + head + source), "-o", "k.kpb"
            )
            for device in ("pthreads", "sm_75"):
                self.assertEqual(self.results("k.kpb", 1, 1, 32, ["k"], EVERYWHERE[device])["k"][:12], right)
        self.write(
            "k.c",
            HEADER + "#define BYTE(x) (uint8_t)(x)\nconst uint8_t b = BYTE(300.5);\n" + heads["k.c"] + source,
        )
        self.refusal([*KPORTCC, "-w", "k.c", "-o", "k.kpb"], "k.c:3:", "cast it to unsigned first")

    def test_constants_in_templates_and_macros(self):
        source = """#define OVER(a, b) a / b
            typedef int four __attribute__((vector_size(16)));
            template <class T> T quotient() { return T(7) / T(0); }
            template <class T> T rest() { return T(7) % T(0); }
            template <class T, int N> int guarded(int n) { return n && N ? T(7) / N : n ? T(1) << (N - 1) : 3; }
            template <class T> int narrowed() { const T fits = 100.5; T variable = 300.5; return fits + variable; }
            constexpr uint8_t clamped(double x) { return x > 255 ? 255 : x; }
            struct pixel { uint8_t red = 300.5; };
            const pixel pixels[2] = {{}, {clamped(300.5)}};
            KP_KERNEL void k(kp_acc acc, int *x) {
                x[0] = OVER(7, 0), x[1] = quotient<int>(), x[2] = quotient<double>() > 1e300, x[3] = rest<long>();
                x[4] = guarded<int, 0>(x[20]), x[5] = narrowed<uint8_t>(), x[6] = narrowed<int>();
                x[7] = pixels[x[20]].red, x[8] = pixels[x[20] + 1].red, x[9] = __builtin_popcount((uint8_t)300.5);
                x[10] = (four{7, 7, 7, 7} / four{1, 1, 1, 0})[x[20] + 3];
            }"""
        right = [-1, -1, 1, 7, 3, 144, 400, 44, 255, 3, -1]
        self.output(*KPORTCC, "-w", *QUICK_TARGETS, self.write("k.cpp", HEADER + source), "-o", "k.kpb")
        for device in ("pthreads", "sm_75"):
            self.assertEqual(self.results("k.kpb", 1, 1, 32, ["k"], EVERYWHERE[device])["k"][:11], right)

    def test_a_constant_that_would_get_another_value_is_refused(self):
        def refuses(message, *lines):
            calls = " + ".join(f"f{n}<uint8_t>(*x)" for n in range(len(lines)))
            source = "".join(
                f"{head} template <class T> int f{n}(int i) {{ {body} }}\n"
                for n, (head, body) in enumerate(lines)
            )
            self.write("k.cpp", f"{HEADER}{source}KP_KERNEL void k(kp_acc acc, int *x) {{ *x = {calls}; }}")
            errors = self.refusal([*KPORTCC, "-w", "--targets", "x86-64", "k.cpp", "-o", "k.kpb"])
            self.has(errors, *(f"k.cpp:{2 + n}:.*{message}" for n in range(len(lines))))

        refuses(
            "300.5 does not fit 'unsigned char'",
            ("", "const T c = (T)300.5; return c;"),
            ("", "static const T table[] = {1, T(300.5)}; return table[i];"),
            ("", "const double wide = 300.5; const T one = 1, c = wide; return one + c;"),
            ("template <class T> const T big = 300.5;", "return big<T> + big<int>;"),
            ("constexpr uint8_t byte(double x) { return x; } const int c = byte(300.5);", "return c;"),
        )
        refuses(
            "gives no value to a constant",
            (
                "template <class T, T A, T B> T rest() { return 1 + A % B; }",
                "return rest<int, INT32_MIN, -1>();",
            ),
        )
