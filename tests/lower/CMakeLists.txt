warpsight_tests(DEPENDS ws_frontend ws_warp dep_clang)
