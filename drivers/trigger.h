// The trigger pin, which tells an oscilloscope when to record.
#ifndef TESSERA_TRIGGER_H
#define TESSERA_TRIGGER_H

void trigger_high(void);
void trigger_low(void);

#endif
