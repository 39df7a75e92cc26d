# A sensor that seals its readings with ML-KEM, built with plain avr-gcc.
#
#   make           the library, a key pair (once), and sensor.hex
#   make upload    writes it and a fresh EEPROM secret to the device, through a programmer
#
# Then save a line from the serial port as reading.ct, and run
#
#   rlwe-avr open mlkem768 --secret mlkem768.sk --in reading.ct --out -

# On a larger chip, for example: make SET=mlkem1024 PROFILE=fast MCU=atmega1284p
SET ?= mlkem768
PROFILE ?= me
MCU ?= atmega328p
F_CPU ?= 16000000
AVRDUDE ?= avrdude -c usbasp
RLWE_AVR ?= rlwe-avr

BUILD := build/$(SET)-$(PROFILE)-$(MCU)-$(F_CPU)
LIBRARY := $(BUILD)/library
KEY := $(SET)_key.h
CFLAGS := -mmcu=$(MCU) -DF_CPU=$(F_CPU)UL -Os -Wall -Wextra -Wl,--gc-sections

.PHONY: all upload clean
.DELETE_ON_ERROR:

all: $(BUILD)/sensor.hex

# With a prefix of its own, sensor.c does not depend on the set.
$(LIBRARY)/manifest.json:
	$(RLWE_AVR) generate $(SET) --profile $(PROFILE) --prefix link --eeprom-random --out $(LIBRARY)

$(KEY):
	$(RLWE_AVR) keygen $(SET) --prefix link --public $(SET).pk --secret $(SET).sk --public-header $@

$(BUILD)/sensor.elf: sensor.c $(KEY) $(LIBRARY)/manifest.json
	avr-gcc $(CFLAGS) -I$(LIBRARY) -DKEY_HEADER='"$(KEY)"' $< $(LIBRARY)/*.[cS] -o $@

$(BUILD)/sensor.hex: $(BUILD)/sensor.elf
	avr-objcopy -O ihex -R .eeprom $< $@

# Programming erases the EEPROM. An image must never be used twice, so none is kept.
upload: $(BUILD)/sensor.hex
	rm -f $(BUILD)/secret.hex
	$(RLWE_AVR) provision --mcu $(MCU) --out $(BUILD)/secret.hex
	$(AVRDUDE) -p $(MCU) -U flash:w:$<:i -U eeprom:w:$(BUILD)/secret.hex:i; \
		status=$$?; rm -f $(BUILD)/secret.hex; exit $$status

# The keys stay.
clean:
	rm -rf build
