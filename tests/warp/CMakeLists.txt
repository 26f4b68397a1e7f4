warpsight_tests(DEPENDS ws_warp ws_frontend dep_clang)
