KPORTCC := $(shell pkg-config --variable=kportcc kport)
CFLAGS += $(shell pkg-config --cflags kport)
LDLIBS += $(shell pkg-config --libs kport)

main: main.c saxpy.kp.c

%.kp.c: %.c
	$(KPORTCC) $(CPPFLAGS) -MD -MP $< -o $@

-include $(wildcard *.kp.d)
