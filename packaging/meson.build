# What other projects' builds read. Each file finds the install from its own place.
places = {
  'version': meson.project_version(),
  'bindir': relative['bindir from libdir'],
  'includedir': relative['includedir from libdir'],
  'rpath': get_option('prefix') == '/usr' ? '' : '-Wl,-rpath,${libdir} ',
}
described = {'kport.pc': 'pkgconfig', 'kport-config.cmake': 'cmake/kport', 'kport-config-version.cmake': 'cmake/kport'}
if is_variable('libkport_algorithms')
  described += {'kport-algorithms.pc': 'pkgconfig'}
endif
foreach name, folder : described
  configure_file(input: name + '.in', output: name, configuration: places, install_dir: get_option('libdir') / folder)
endforeach
