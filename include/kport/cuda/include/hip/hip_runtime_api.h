#include <kport/cuda/hip.hpp>
