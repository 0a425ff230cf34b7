python_sources = [
  '__init__.py', '_algorithms.py', '_arguments.py', '_array.py', '_cache.py', '_code.py', '_commands.py', '_compiler.py',
  '_build.py', '_guess.py', '_inputs.py',
  '_core.pyi', '_device.py', '_errors.py', '_exchange.py', '_failures.py', '_layout.py', '_module.py', '_streams.py', '_transfer.py', '_turns.py', '_types.py', 'py.typed',
]
python_core = shared_module(
  '_core.abi3', extension_sources, blob_sources,
  name_prefix: '',
  include_directories: own_include,
  dependencies: [kport_algorithms_dep, python_headers.as_system()] + system,
  gnu_symbol_visibility: 'hidden',
  install: is_wheel,
  install_dir: folders['package'],
  install_rpath: '$ORIGIN/lib',
)
if is_wheel
  python.install_sources(python_sources, subdir: 'kport')
else
  # So the build folder holds a package that can be imported.
  foreach name : python_sources
    run_command('ln', '-sfn', meson.current_source_dir() / name, meson.current_build_dir() / name, check: true)
  endforeach
  run_command('ln', '-sfn', '../../kportcc', meson.current_build_dir() / 'bin', check: true)
endif
