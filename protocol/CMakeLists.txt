warpsight_folder(DEPENDS Boost::json PRIVATE Boost::url)
