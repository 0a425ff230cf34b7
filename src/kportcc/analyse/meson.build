compiler_sources += files(
  'analysis.c',
  'blame.c',
  'choose_warp_sizes.cpp',
  'find_lockstep.cpp',
  'find_meetings_apart.cpp',
  'host_symbols.c',
  'lay_out_variables.c',
  'read_facts.c',
  'read_live_facts.c',
  'read_marks.c',
  'refuse_unportable.c',
  'require_code.c',
)
