warpsight_tests(DEPENDS ws_frontend dep_clang)
