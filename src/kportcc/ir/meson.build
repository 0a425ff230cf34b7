compiler_sources += files(
  'calls.cpp',
  'constants.c',
  'initialisers.cpp',
  'ir.c',
  'names.cpp',
  'operations.c',
  'origins.c',
  'parameters.cpp',
  'sharing.cpp',
  'symbols.c',
  'uniformity.cpp',
  'unit.c',
)
