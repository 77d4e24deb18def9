#pragma once
#include <cstdlib>
#include <utility>
namespace carom {
inline double knob(const char* name, double usual) { const char* text = std::getenv(name); return text ? std::atof(text) : usual; }
}
