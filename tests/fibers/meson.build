# The same suite, with no kernel split at its barriers, and with checked images.
on_fibers = []
foreach name, sources : conformance_modules
  on_fibers += custom_target(
    name + '.kp.c',
    input: sources,
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'] + ['--fibers', '--check', '--targets', baseline_target],
    depfile: name + '.d',
  )
endforeach

selftest_on_fibers = executable('on-fibers', selftest_sources, on_fibers, include_directories: own_include, dependencies: [kport_algorithms_dep, libm] + system)
