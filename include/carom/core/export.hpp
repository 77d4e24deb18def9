#pragma once

/// Marks what the shared library exports. Everything else in it is private and may change.
#define CAROM_API __attribute__((visibility("default")))
