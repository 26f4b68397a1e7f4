warpsight_folder(DEPENDS ws_model ws_gpu)
