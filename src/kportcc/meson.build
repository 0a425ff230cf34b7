# The stages, from the bottom up. tests/tools/layers.py holds the includes to this order.
foreach stage : ['base', 'ir', 'front', 'link', 'analyse', 'lower', 'emit', 'cpu', 'gpu', 'driver']
  subdir(stage)
endforeach
c_sources = []
cpp_sources = []
foreach source : compiler_sources
  if fs.name(source).endswith('.cpp')
    cpp_sources += source
  else
    c_sources += source
  endif
endforeach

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
    'cpp-parts', cpp_sources,
    include_directories: own_include,
    cpp_pch: 'ir/precompiled.hpp',
    cpp_args: ['-isystem', llvm['includedir'], '-fno-rtti', '-fno-exceptions', '-Wshadow', '-Wconversion', '-g1'],
    override_options: ['cpp_std=c++17', 'optimization=' + (get_option('b_sanitize') == 'none' ? '1' : '0')],
  )
  lld = [cc.find_library('lldELF', dirs: llvm['libdir']), cc.find_library('lldCommon', dirs: llvm['libdir']), dependency('zlib'), dependency('libzstd')]
  # Only a package that nothing else needs has a link without the version.
  clang_cpp = declare_dependency(link_args: llvm['libdir'] / 'libclang-cpp.so.@0@.@1@'.format(llvm_major, llvm_config.version().split('.')[1]))
  c_args = [
    '-isystem', llvm['includedir'],
    '-DKP_LLVM_MAJOR="@0@"'.format(llvm_major),
    toolchain_flags,
    '-DKP_INCLUDE_FROM_BIN="@0@"'.format(relative['includedir from bindir']),
  ]
  c_parts = static_library('c-parts', c_sources, c_args: c_args, dependencies: [tool_dep, spirv_tools])
  with_parts = {
    'c_args': c_args,
    'dependencies': [tool_dep, lld, spirv_tools, clang_cpp, cc.find_library('LLVM', dirs: llvm['libdir']), cc.find_library('clang', dirs: llvm['libdir'])],
    'link_whole': [c_parts, cpp_parts],
  }
  kport_opt = executable('kport-opt', 'opt/facts.c', 'opt/main.c', build_by_default: get_option('tests').enabled(), kwargs: with_parts)
  own_kportcc = executable(
    'kportcc', 'driver/main.c',
    kwargs: with_parts,
    install: true,
    install_dir: folders['bin'],
    # On Debian, that folder has only links, which the development package owns.
    install_rpath: fs.parent(run_command('realpath', llvm['libdir'] / 'libLLVM.so', check: true).stdout().strip()),
  )
  run_command('ln', '-sfn', meson.project_source_root() / 'include', meson.current_build_dir() / 'include', check: true)
  kportcc = own_kportcc
  meson.override_find_program('kportcc', kportcc)
endif

if get_option('kportcc') != ''
  kportcc = find_program(get_option('kportcc'))
endif
