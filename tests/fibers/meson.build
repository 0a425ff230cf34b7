# The same suite, with no kernel split at its barriers, and with checked images.
on_fibers = []
foreach name, _ : conformance_kernels
  on_fibers += custom_target(
    name + '.kp.c',
    input: '../../src/selftest/kernels' / name + '.c',
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'] + ['--fibers', '--check', '--targets', baseline_target],
    depfile: '@BASENAME@.d',
  )
endforeach

selftest_on_fibers = executable('on-fibers', selftest_sources, on_fibers, include_directories: own_include, dependencies: [kport_algorithms_dep, libm] + system)
