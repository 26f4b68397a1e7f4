warpsight_folder(DEPENDS ws_model ws_gpu PRIVATE dep_support)
target_compile_options(ws_warp PRIVATE -fno-math-errno)
