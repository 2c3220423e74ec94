// The frame of the server's page.
import { html } from '../dom.js';

document.body.append(html('header', {}, html('h1', {}, 'lagstitch')));
