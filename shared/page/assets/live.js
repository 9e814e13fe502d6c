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

// Each question keeps the database awake. So a page asks only while it is seen,
// more and more slowly, and for 15 minutes after the last sign of a reader.
function watch(box) {
  let timer, state, wanted = Date.now(), checked = Date.now();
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
    let version;
    try {
      const reply = await fetch(box.dataset.watch, { redirect: 'error', signal: AbortSignal.timeout?.(15000) });
      if (!reply.ok) throw new Error(reply.statusText);
      version = String((await reply.json()).version);
    } catch {
      if (state !== 'changed') cover(false), show('offline');
      return;
    }
    checked = Date.now();
    if (state === 'changed') return;
    if (version === box.dataset.version) return cover(false), show('on');
    cover(true), show('changed');
    if (!busy()) location.reload();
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
