# The same suite, with the kernels read as C++.
in_cpp = [conformance_kernels['languages']]
foreach name, sources : conformance_modules
  if name != 'languages'
    source = configure_file(input: 'source.cpp.in', output: name + '.cpp', configuration: {'name': name})
    in_cpp += custom_target(
      name + '.kp.c',
      input: source,
      output: [name + '.kp.c', name + '.kp.h'],
      command: compile_kernels['command'] + [
        '-I', meson.project_source_root() / 'src/selftest/kernels', '--targets', baseline_target,
        '-Wno-c99-designator', '-Wno-missing-designated-field-initializers',
      ],
      depfile: name + '.d',
    )
  endif
endforeach

selftest_in_cpp = executable('in-cpp', selftest_sources, in_cpp, include_directories: own_include, dependencies: [kport_algorithms_dep, libm] + system)
