#ifndef KP_MADE_UP_PLACES_H
#define KP_MADE_UP_PLACES_H

extern int places_in_node;

#endif
