#include <kport/cuda/torch_halves.hpp>
