# Drivers are loaded when a device is opened, so nothing links a graphics library.
acrender_library(backends FOLDERS gl vulkan recording PUBLIC acrender::rhi PRIVATE ${CMAKE_DL_LIBS})
