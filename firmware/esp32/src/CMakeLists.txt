file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*.c ${CMAKE_CURRENT_LIST_DIR}/../../DeckLink/src/*.c)
idf_component_register(SRCS ${sources} INCLUDE_DIRS . ../../DeckLink/src)
