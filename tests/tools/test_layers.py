"""The lint of the layers can fail."""

import sys

from support import SOURCE, Case


class Layers(Case):
    def test_an_include_against_the_layers_is_named(self):
        command = [sys.executable, SOURCE / "tests/tools/layers.py", self.folder]
        for name in ("core/base/base.h", "core/watch/span.h", "kportcc/cpu/cpu.h", "tool/tool.h"):
            self.write("src/" + name, "")
        self.write("src/core/queue/queue.c", '#include "core/base/base.h"\n#include <stdio.h>\n')
        self.output(*command, quiet=True)
        self.write("src/core/queue/up.c", '\n#include "../watch/span.h"\n#include <tool/tool.h>\n')
        self.write("src/kportcc/gpu/gpu.cpp", '#include "kportcc/cpu/cpu.h"\n')
        self.write("plugins/cuda/vendor.c", '#include "core/base/base.h"\n')
        self.refusal(
            command,
            "up.c:2: src/core/watch is not below src/core/queue",
            "up.c:3: src/core may not use src/tool",
            "gpu.cpp:1: src/kportcc/cpu is not below",
            "vendor.c:1: plugins/cuda may not use src/core",
        )
