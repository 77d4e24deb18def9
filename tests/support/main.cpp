#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): an exception that Catch2 lets through is to end the tests.
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
