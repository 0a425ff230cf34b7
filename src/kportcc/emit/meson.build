compiler_sources += files(
  'codegen.c',
  'launchers.c',
  'linker.cpp',
  'machine_code.cpp',
)
