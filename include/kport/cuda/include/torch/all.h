#include <kport/cuda/accessors.hpp>
