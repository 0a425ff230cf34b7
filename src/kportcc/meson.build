# The stages, from the bottom up. tests/tools/layers.py holds the includes to this order.
c_stages = files(
  'base/diagnostics.c', 'base/inputs.c', 'base/process.c', 'base/remarks.c', 'base/targets.c',
  'ir/constants.c', 'ir/ir.c', 'ir/operations.c', 'ir/origins.c', 'ir/symbols.c', 'ir/unit.c',
  'front/atomics.c',
  'front/cursors.c', 'front/describe.c', 'front/dialect.c', 'front/edits.c', 'front/entries.c', 'front/flags.c', 'front/frontend.c',
  'front/faults.c', 'front/folding.c', 'front/headers.c', 'front/omissions.c', 'front/reliance.c', 'front/spans.c', 'front/unreached.c',
  'front/host_code.c', 'front/host_types.c', 'front/includes.c', 'front/parse.c', 'front/scan.c', 'front/signature.c', 'front/types.c',
  'front/insertions.c', 'front/listings.c', 'front/narrowing.c', 'front/plain.c', 'front/vendors.c', 'front/wavefronts.c',
  'link/definitions.c', 'link/link.c', 'link/settle.c', 'link/together.c',
  'analyse/analysis.c', 'analyse/blame.c', 'analyse/marks.c', 'analyse/refusals.c', 'analyse/variables.c',
  'lower/bind.c', 'lower/inlining.c', 'lower/mends.c', 'lower/source.c', 'lower/tables.c',
  'emit/codegen.c', 'emit/launchers.c',
  'cpu/barriers.c', 'cpu/checks.c', 'cpu/host.c', 'cpu/streaming.c', 'cpu/vector_math.c', 'cpu/vectors.c',
  'gpu/barriers.c', 'gpu/libclc.c', 'gpu/limits.c', 'gpu/native.c', 'gpu/spirv.c', 'gpu/subset.c', 'gpu/validate.c',
  'driver/build.c', 'driver/choice.c', 'driver/main.c', 'driver/options.c', 'driver/pipeline.c', 'driver/report.c', 'driver/survey.c',
)
cpp_stages = files(
  'ir/calls.cpp', 'ir/initialisers.cpp', 'ir/names.cpp', 'ir/parameters.cpp', 'ir/sharing.cpp', 'ir/uniformity.cpp',
  'quirks/carries.cpp', 'quirks/dot_products.cpp', 'quirks/fences.cpp', 'quirks/funnel_shifts.cpp', 'quirks/hoisted_values.cpp',
  'quirks/huge_exponents.cpp', 'quirks/infinite_differences.cpp', 'quirks/list.cpp', 'quirks/masked_factors.cpp',
  'quirks/masked_loads.cpp', 'quirks/masked_multiples.cpp', 'quirks/narrow_divisions.cpp', 'quirks/narrow_indices.cpp',
  'quirks/odd_comparisons.cpp', 'quirks/optimiser.cpp', 'quirks/shifted_products.cpp', 'quirks/short_shifts.cpp',
  'quirks/sign_bytes.cpp', 'quirks/slow_passes.cpp', 'quirks/top_shifts.cpp', 'quirks/truth_tables.cpp', 'quirks/uneven_variables.cpp',
  'quirks/uniform_chains.cpp', 'quirks/union_padding.cpp', 'quirks/unordered_selects.cpp', 'quirks/uses.cpp',
  'quirks/packet_sizes.cpp', 'quirks/shared_privates.cpp', 'quirks/shrunken_variables.cpp',
  'quirks/side_entries.cpp', 'quirks/wrapping_indices.cpp',
  'front/clang.cpp', 'front/file_system.cpp',
  'link/arithmetic.cpp', 'link/cuda.cpp', 'link/failures.cpp', 'link/hints.cpp', 'link/normalise.cpp', 'link/pointers.cpp', 'link/ranges.cpp', 'link/undefined.cpp',
  'link/convergence.cpp', 'link/lockstep.cpp', 'link/polls.cpp', 'link/releases.cpp', 'link/waits.cpp', 'link/warp_draft.cpp',
  'analyse/in_step.cpp', 'analyse/pairs.cpp', 'analyse/shuffles.cpp',
  'lower/context.cpp', 'lower/halves.cpp', 'lower/overflow.cpp',
  'link/host_parts.cpp', 'link/layouts.cpp', 'link/long_doubles.cpp', 'link/printing.cpp',
  'emit/linker.cpp', 'emit/machine_code.cpp', 'emit/pieces.cpp',
  'cpu/lanes/calls.cpp', 'cpu/lanes/carried.cpp', 'cpu/lanes/chunks.cpp', 'cpu/lanes/control.cpp', 'cpu/lanes/cost.cpp',
  'cpu/lanes/flow.cpp', 'cpu/lanes/footprints.cpp', 'cpu/lanes/independence.cpp', 'cpu/lanes/limits.cpp', 'cpu/lanes/masks.cpp',
  'cpu/lanes/memory.cpp', 'cpu/lanes/prepare.cpp', 'cpu/lanes/private.cpp', 'cpu/lanes/shapes.cpp',
  'cpu/lanes/steering.cpp', 'cpu/lanes/values.cpp', 'cpu/lanes/vectorise.cpp', 'cpu/lanes/watch.cpp', 'cpu/lanes/wide_masks.cpp',
  'cpu/split/carry.cpp', 'cpu/split/divergence.cpp', 'cpu/split/leaving.cpp', 'cpu/split/loops.cpp',
  'cpu/split/rounds.cpp', 'cpu/split/split.cpp', 'cpu/split/stretches.cpp',
  'gpu/aligned_barriers.cpp', 'gpu/builtins.cpp', 'gpu/casts.cpp', 'gpu/edges.cpp', 'gpu/integers.cpp', 'gpu/meetings.cpp',
  'gpu/memory.cpp', 'gpu/nvidia.cpp', 'gpu/orderings.cpp', 'gpu/own_atomics.cpp', 'gpu/rounds.cpp', 'gpu/strides.cpp',
)

llvm_major = '22'
llvm_config = find_program(
  get_option('llvm-config') != '' ? [get_option('llvm-config')] : ['llvm-config-' + llvm_major, 'llvm-config'],
  version: ['>=22', '<23'],
  required: get_option('compiler').disabled() ? get_option('compiler') : false,
)
what_to_install = '''kportcc needs LLVM 22 with clang, lld and libclc, and SPIRV-Tools. On Debian:
    apt install g++ pkgconf python3-dev libhwloc-dev clang-22 libclang-22-dev llvm-22-dev liblld-22-dev libclc-22 spirv-tools
docs/installing.md has other systems, and the wheels and the tarball that need none of these.'''
if get_option('compiler').enabled() and not llvm_config.found()
  error('no llvm-config of version 22 is on the PATH. ' + what_to_install)
endif

if llvm_config.found()
  llvm = {}
  foreach part : ['bindir', 'includedir', 'libdir']
    llvm += {part: run_command(llvm_config, '--' + part, check: true).stdout().strip()}
  endforeach
  clang = find_program(llvm['bindir'] / 'clang', required: false)
  spirv_tools = dependency('SPIRV-Tools', required: false)
  foreach header : ['llvm-c/Core.h', 'clang-c/Index.h', 'lld/Common/Driver.h']
    if not fs.exists(llvm['includedir'] / header)
      error(header + ' is missing. ' + what_to_install)
    endif
  endforeach
  if not clang.found() or not spirv_tools.found()
    error((clang.found() ? 'SPIRV-Tools' : 'clang') + ' is missing. ' + what_to_install)
  endif
  libclc = dependency('libclc', required: false)
  usual_libclc = libclc.found() ? libclc.get_variable('libexecdir') : '/usr/lib/clc'
  toolchain = {
    'LLVM_BIN': llvm['bindir'],
    'CLANG_RESOURCES': run_command(clang, '-print-resource-dir', check: true).stdout().strip(),
    'LIBCLC': get_option('libclc') != '' ? get_option('libclc') : usual_libclc,
    'BUNDLED_HEADERS': '',
  }
  bundled = get_option('toolchain')
  if bundled != ''
    toolchain = {
      'LLVM_BIN': bundled / 'bin',
      'CLANG_RESOURCES': bundled / 'lib/clang' / llvm_major,
      'LIBCLC': bundled / 'libclc',
      'BUNDLED_HEADERS': bundled / 'include',
    }
  endif
  toolchain_flags = []
  foreach name, path : toolchain
    toolchain_flags += '-DKP_@0@="@1@"'.format(name, path)
  endforeach
  add_languages('cpp', native: false)
  cpp_parts = static_library(
    'cpp-parts', cpp_stages,
    include_directories: own_include,
    cpp_pch: 'ir/precompiled.hpp',
    cpp_args: ['-isystem', llvm['includedir'], '-fno-rtti', '-fno-exceptions', '-Wshadow', '-Wconversion', '-g1'],
    override_options: ['cpp_std=c++17', 'optimization=1'],
  )
  lld = [cc.find_library('lldELF', dirs: llvm['libdir']), cc.find_library('lldCommon', dirs: llvm['libdir']), dependency('zlib'), dependency('libzstd')]
  # Only a package that nothing else needs has a link without the version.
  clang_cpp = declare_dependency(link_args: llvm['libdir'] / 'libclang-cpp.so.@0@.@1@'.format(llvm_major, llvm_config.version().split('.')[1]))
  kportcc = executable(
    'kportcc', c_stages,
    c_args: [
      '-isystem', llvm['includedir'],
      '-DKP_LLVM_MAJOR="@0@"'.format(llvm_major),
      toolchain_flags,
      '-DKP_INCLUDE_FROM_BIN="@0@"'.format(relative['includedir from bindir']),
    ],
    dependencies: [tool_dep, lld, spirv_tools, clang_cpp, cc.find_library('LLVM', dirs: llvm['libdir']), cc.find_library('clang', dirs: llvm['libdir'])],
    link_with: cpp_parts,
    install: true,
    install_dir: folders['bin'],
    # On Debian, that folder has only links, which the development package owns.
    install_rpath: fs.parent(run_command('realpath', llvm['libdir'] / 'libLLVM.so', check: true).stdout().strip()),
  )
  run_command('ln', '-sfn', meson.project_source_root() / 'include', meson.current_build_dir() / 'include', check: true)
  meson.override_find_program('kportcc', kportcc)
endif

if get_option('kportcc') != ''
  kportcc = find_program(get_option('kportcc'))
endif
