// A program that does not know of kiln may close all descriptors, and their numbers then go to its
// own files. Once that is seen, kiln neither uses nor closes any that it had.
#pragma once

// Call it before the first is opened. Until then none counts as lost.
void descriptors_watch(void);
bool descriptors_are_lost(void);
// In a forked child, which has closed all the others.
void descriptors_stop_watching(void);
