shared_library('cuda', sim_sources, '../cuda.c', soversion: '1', c_args: '-DSIM_OLD', link_with: sim_support, kwargs: sim_options)
shared_library('amdhip64', sim_sources, '../hip.c', soversion: '5', c_args: ['-DSIM_OLD', '-DSIM_HIP'], link_with: sim_support, kwargs: sim_options)
