// The review page's script. Navigation is plain links; each module below adds one thing to them.

import "./session.js";
import "./viewer.js";
import "./editor.js";
import "./actions.js";
import "./part.js";
import "./keys.js";
