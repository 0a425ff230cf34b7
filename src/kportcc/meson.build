llvm_major = '22'
llvm_config = find_program('llvm-config-' + llvm_major, 'llvm-config', version: ['>=22', '<23'], required: get_option('compiler'))

if llvm_config.found()
  llvm = {}
  foreach part : ['bindir', 'includedir', 'libdir']
    llvm += {part: run_command(llvm_config, '--' + part, check: true).stdout().strip()}
  endforeach
  clang = find_program(llvm['bindir'] / 'clang')
  libclc = dependency('libclc', required: false)
  add_languages('cpp', native: false)
  cpp_parts = static_library(
    'cpp-parts', 'linker.cpp',
    'lower/builtins.cpp', 'lower/context.cpp', 'lower/halves.cpp', 'lower/integers.cpp', 'lower/joins.cpp', 'lower/meetings.cpp', 'lower/memory.cpp', 'lower/rounds.cpp',
    'split/carry.cpp', 'split/divergence.cpp', 'split/loops.cpp', 'split/split.cpp', 'split/stretches.cpp',
    cpp_args: ['-isystem', llvm['includedir'], '-fno-rtti', '-fno-exceptions', '-Wshadow', '-Wconversion', '-g1'],
    override_options: ['cpp_std=c++17', 'optimization=1'],
  )
  lld = [cc.find_library('lldELF', dirs: llvm['libdir']), cc.find_library('lldCommon', dirs: llvm['libdir']), dependency('zlib'), dependency('libzstd')]
  kportcc = executable(
    'kportcc',
    'analysis.c', 'barriers.c', 'report.c', 'bind.c', 'build.c', 'checks.c', 'codegen.c', 'constants.c', 'diagnostics.c', 'entries.c', 'frontend.c', 'gpu.c',
    'host.c', 'includes.c', 'inlining.c', 'ir.c', 'launchers.c', 'libclc.c', 'main.c', 'marks.c', 'options.c', 'origins.c',
    'prepare.c', 'process.c', 'refusals.c', 'remarks.c', 'scan.c', 'spirv.c', 'streaming.c', 'subset.c', 'tables.c', 'targets.c',
    'types.c', 'validate.c', 'variables.c', 'vector_math.c',
    c_args: [
      '-isystem', llvm['includedir'],
      '-DKP_LLVM_MAJOR="@0@"'.format(llvm_major),
      '-DKP_LLVM_BIN="@0@"'.format(llvm['bindir']),
      '-DKP_CLANG_RESOURCES="@0@"'.format(run_command(clang, '-print-resource-dir', check: true).stdout().strip()),
      '-DKP_LIBCLC="@0@"'.format(libclc.found() ? libclc.get_variable('libexecdir') : '/usr/lib/clc'),
      '-DKP_INCLUDE_FROM_BIN="@0@"'.format(relative['includedir from bindir']),
    ],
    dependencies: [tool_dep, lld, dependency('SPIRV-Tools'), cc.find_library('LLVM', dirs: llvm['libdir']), cc.find_library('clang', dirs: llvm['libdir'])],
    link_with: cpp_parts,
    install: true,
    # On Debian, that folder has only links, which the development package owns.
    install_rpath: fs.parent(run_command('realpath', llvm['libdir'] / 'libLLVM.so', check: true).stdout().strip()),
  )
  run_command('ln', '-sfn', meson.project_source_root() / 'include', meson.current_build_dir() / 'include', check: true)
  meson.override_find_program('kportcc', kportcc)
endif

if get_option('kportcc') != ''
  kportcc = find_program(get_option('kportcc'))
endif
