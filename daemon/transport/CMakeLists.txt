takens_library(transport SOURCES receiver.cc PRIVATE Threads::Threads)
