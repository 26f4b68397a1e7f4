warpsight_folder(DEPENDS ws_model)
warpsight_embed(ws_gpu gpu_tables ${CMAKE_CURRENT_SOURCE_DIR} *.tsv)
