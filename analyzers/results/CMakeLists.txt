warpsight_folder(DEPENDS ws_model PRIVATE ws_gpu ws_names ws_rules ws_warp Threads::Threads)
