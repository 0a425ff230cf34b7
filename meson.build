project(
  'kport', 'c',
  version: run_command(
    'awk', '/^#define KP_VERSION_/ { printf "%s%s", dot, $3; dot = "." }', files('include/kport/types.h'),
    check: true,
  ).stdout(),
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
fs = import('fs')
add_project_arguments(
  '-D_GNU_SOURCE', '-DKP_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat-security', '-Wno-psabi',
  language: 'c',
)

# An install finds its parts by relative paths, so that it can be moved.
relative = {}
foreach from : ['bindir', 'libdir', 'libexecdir']
  foreach to : ['bindir', 'libdir', 'libexecdir', 'includedir']
    relative += {to + ' from ' + from: run_command(
      'realpath', '--no-symlinks', '--canonicalize-missing',
      '--relative-to', get_option('prefix') / get_option(from), get_option('prefix') / get_option(to),
      check: true,
    ).stdout().strip()}
  endforeach
endforeach

is_wheel = get_option('wheel')
folders = {'bin': get_option('bindir'), 'lib': get_option('libdir'), 'include': get_option('includedir'), 'package': ''}
library_version = {'version': '1.0.0'}
if is_wheel
  python = import('python').find_installation(pure: false)
  package = python.get_install_dir() / 'kport'
  folders = {'bin': package / 'bin', 'lib': package / 'lib', 'include': package / 'include', 'package': package}
  relative += {'libdir from bindir': '../lib', 'includedir from bindir': '../include'}
  # A wheel holds no links.
  library_version = {'soversion': '1'}
endif

public_include = include_directories('include')
own_include = include_directories('include', 'src', 'plugins')
system = [dependency('threads'), dependency('dl')]
libm = cc.find_library('m')

subdir('src')
subdir('plugins')

# The libraries are defined here so that, as in an install, the plugins lie beside libkport.so.
plugins = []
foreach name, parts : plugin_parts
  plugins += shared_library(
    'kport-' + name, parts['sources'],
    include_directories: own_include,
    dependencies: system + parts.get('dependencies', []),
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: folders['lib'],
  )
endforeach

libkport = shared_library(
  'kport', core_sources, blob_sources,
  include_directories: own_include,
  dependencies: system,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  # So that another project gets the plugins with whichever target it builds.
  link_depends: meson.is_subproject() ? plugins : [],
  install: true,
  install_dir: folders['lib'],
  kwargs: library_version,
)
kport_dep = declare_dependency(link_with: libkport, include_directories: public_include, variables: {'kportcc': 'kportcc'})
meson.override_dependency('kport', kport_dep)
alias_target('all-plugins', libkport, plugins)

kport_cli = executable(
  'kport', cli_sources,
  c_args: '-DKP_LIBEXEC_FROM_BIN="@0@"'.format(relative['libexecdir from bindir']),
  dependencies: [kport_dep, tool_dep],
  install: true,
  install_dir: folders['bin'],
  install_rpath: '$ORIGIN' / relative['libdir from bindir'],
)

if llvm_config.found() or not is_wheel
  install_subdir('include/kport', install_dir: folders['include'])
endif
if not is_wheel
  install_man('docs/man/kport.1', llvm_config.found() ? ['docs/man/kportcc.1'] : [])
endif

if is_variable('kportcc')
  baseline_target = host_machine.cpu_family() == 'x86_64' ? 'x86-64' : 'aarch64'
  built_in_targets = get_option('targets')
  if meson.is_cross_build()
    built_in_targets = built_in_targets.replace('default', 'host,cuda,hip,opencl').replace('host', baseline_target)
  endif
  compile_kernels = {
    'command': [
      kportcc, '-I', meson.current_source_dir() / 'include', '-Wall', '-Wextra', '-Werror', '-Wno-fibers', '-Wno-assumed-lanes',
      '-MD', '-MF', '@DEPFILE@',
      '--targets', built_in_targets,
      '@INPUT@', '-o', '@OUTPUT0@',
    ],
    'depfile': '@BASENAME@.d',
    'build_by_default': true,
  }
  subdir('src/algorithms')
  if is_wheel or (get_option('tests').enabled() and llvm_config.found() and get_option('b_sanitize') == 'none')
    subdir('src/python')
  endif
  # A wheel and another project's build are spared the self-test, unless they ask for the tests.
  if not (meson.is_subproject() or is_wheel) or get_option('tests').enabled()
    subdir('src/selftest')
    cmocka = dependency('cmocka', required: get_option('tests'))
    if cmocka.found()
      subdir('tests/fibers')
      subdir('tests/in-cpp')
      subdir('docs/examples')
      if is_plain_build
        subdir('docs/tutorial')
      endif
      subdir('tests')
    endif
  endif
endif

if not is_wheel
  subdir('packaging')
endif
