import { django } from "./recipes/django.ts";
import { dokuwiki } from "./recipes/dokuwiki.ts";
import { fossil } from "./recipes/fossil.ts";
import { gitea } from "./recipes/gitea.ts";
import { jupyter } from "./recipes/jupyter.ts";
import { redmine } from "./recipes/redmine.ts";
import { roundcube } from "./recipes/roundcube.ts";
import { shaarli } from "./recipes/shaarli.ts";
import { wordpress } from "./recipes/wordpress.ts";

/**
 * Applications whose pages we did not write. Each starts on loopback with 45 items, and must pass the checks
 * of briefing.test.ts with the digest. Their packages are only unpacked, so no web server is installed.
 *
 * To add one, write a `Recipe` (see app.ts) in recipes/, list it here, and put any forms to fill in chores/.
 * Never change a recipe or a check to suit Errand.
 */
export const recipes = [
  django,
  dokuwiki,
  fossil,
  gitea,
  jupyter,
  redmine,
  roundcube,
  shaarli,
  wordpress,
];
