warpsight_tests(DEPENDS ws_rules ws_warp ws_frontend dep_clang)
