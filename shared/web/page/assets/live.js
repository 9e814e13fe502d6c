// Keeps an open page true, or says that it may not be.
'use strict';

const minute = 60 * 1000;

// A reload would interrupt somebody who has opened a form or typed into one.
function busy() {
  const typed = [...document.querySelectorAll('form :is(input, textarea)')].some((field) =>
    ['checkbox', 'radio'].includes(field.type) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  const chosen = [...document.querySelectorAll('option')].some((option) => option.defaultSelected ? !option.selected : option.selected && option.index > 0);
  return typed || chosen || document.querySelector('details[open] form[method=post], .sending') !== null;
}

// versionAt gives null when no answer comes. Only the first question after a pause waits for a database to wake.
async function versionAt(address, afterPause) {
  const headers = afterPause ? { Prefer: 'wait=3' } : {};
  try {
    const reply = await fetch(address, { headers, redirect: 'error', signal: AbortSignal.timeout?.(15000) });
    return reply.ok ? String((await reply.json()).version) : null;
  } catch {
    return null;
  }
}

// Each question keeps the database awake. So a page asks only while it is seen,
// more and more slowly, and for 15 minutes after the last sign of a reader.
function watch(box) {
  let timer, state, asked = 0, answered = 0, wanted = Date.now(), checked = Date.now(), lastAsked = Date.now();
  const show = (next) => {
    state = next;
    for (const line of box.querySelectorAll('[data-when]')) line.hidden = line.dataset.when !== state;
  };
  // A QR code that has not been checked lately may be that of a paid or cancelled order.
  const cover = (covered) => document.body.classList.toggle('unchecked', covered);

  const ask = async () => {
    clearTimeout(timer);
    if (document.hidden || state === 'changed') return;
    const idle = Date.now() - wanted;
    if (idle > 15 * minute) return cover(true), show('stopped');
    if (Date.now() - checked > minute && state !== 'offline') cover(true);
    timer = setTimeout(ask, idle < 3 * minute ? 3000 : 10000);
    const question = ++asked, afterPause = Date.now() - lastAsked > minute;
    lastAsked = Date.now();
    const version = await versionAt(box.dataset.watch, afterPause);
    if (state === 'changed') return;
    if (version !== null && version !== box.dataset.version) {
      cover(true), show('changed');
      if (!busy()) location.reload();
      return;
    }
    // On a poor line answers overtake one another, and only the newest is true.
    if (question < answered) return;
    answered = question;
    if (version !== null) checked = Date.now();
    cover(false), show(version === null ? 'offline' : 'on');
  };
  const resume = () => {
    if (document.hidden) return;
    wanted = Date.now();
    return ask();
  };

  document.addEventListener('visibilitychange', resume);
  addEventListener('focus', resume);
  addEventListener('online', resume);
  addEventListener('pageshow', (event) => event.persisted && resume());
  addEventListener('click', () => state === 'stopped' ? resume() : wanted = Date.now());
  timer = setTimeout(ask, 2000);
  show('on');
}
document.querySelectorAll('[data-watch]').forEach(watch);
