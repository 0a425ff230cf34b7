pool_sources = files('../../plugins/cpu/ranks.c', '../../plugins/cpu/workers.c', '../../plugins/pthreads/placement.c', '../../plugins/pthreads/pool.c')
units = {
  'blob': blob_sources,
  'selector': files('../../src/core/base/error.c', '../../src/core/device/selector.c'),
}
if hwloc.found()
  units += {
    'machine': pool_sources + level_sources,
    'pool': pool_sources + files('../../plugins/cpu/schedule.c'),
  }
  if get_option('b_sanitize') == 'thread'
    planted = executable('planted-race', 'planted_race.c', pool_sources, include_directories: own_include, dependencies: system + hwloc)
    test('a planted race is caught', find_program('sh'), args: ['-c', '"$0" 2>&1 | grep -q "data race.* in race"', planted], suite: 'unit')
  endif
endif

foreach name, sources : units
  program = executable(name, name + '.c', sources, include_directories: test_include, dependencies: system + [cmocka, hwloc])
  test(name, program, env: test_env, protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
