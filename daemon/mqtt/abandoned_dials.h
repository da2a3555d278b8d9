#pragma once

namespace takens {

// A thread has been left inside the library's blocking connect.
void NoteAbandonedDial();

// The last call of main, which returns `status`. After an abandoned dial it ends the process itself, since
// the exit handlers would free OpenSSL's tables beneath that thread.
int FinishProcess(int status);

}  // namespace takens
