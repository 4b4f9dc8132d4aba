#pragma once

/// Marks what the shared library exports.
#define SINTER_API __attribute__((visibility("default")))
