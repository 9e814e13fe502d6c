// Sends a form once, and keeps a person's place. Everything works without this file.
'use strict';

{
  const { here, answer } = document.body.dataset;
  const afterAct = document.body.classList.contains('after-act');

  // The answer to a form takes the address of the page that the form was on, so a reload sends nothing.
  if (answer !== undefined && here) history.replaceState(null, '', here);

  const lastForm = {
    read() { try { return JSON.parse(sessionStorage.lastForm); } catch { return null; } },
    write(form) { try { sessionStorage.lastForm = JSON.stringify(form); } catch { /* A private tab has no storage. */ } },
  };
  const typedFields = (form) => [...form.querySelectorAll('textarea, input:is([type=text], [type=tel], [type=email], [type=date], [type=time])')];

  addEventListener('submit', (event) => {
    const form = event.target;
    if (form.method !== 'post') return;
    if (document.querySelector('.sending')) return event.preventDefault();
    const button = event.submitter ?? form;
    button.classList.add('sending');
    // The page stays if the answer is a download, or never comes.
    setTimeout(() => button.classList.remove('sending'), 8000);
    if (!form.elements.csrf) return;
    const typed = typedFields(form).map((field, place) => ({ place, name: field.name, value: field.value, edited: field.value !== field.defaultValue }))
      .filter((field) => field.edited);
    lastForm.write({ here, scroll: scrollY, action: form.getAttribute('action'), typed });
  });

  // A login that ended under a form loses nothing that was typed into it.
  function retype({ action, typed }) {
    const form = [...document.forms].find((form) => form.getAttribute('action') === action);
    for (const { place, name, value } of form ? typed : []) {
      const field = typedFields(form)[place];
      if (field?.name !== name) continue;
      field.value = value;
      field.closest('details')?.setAttribute('open', '');
    }
  }

  const sent = lastForm.read();
  if (sent && document.querySelector('[data-unsaved]')) {
    lastForm.write({ ...sent, unsaved: true });
  } else if (sent && document.body.classList.contains('staff')) {
    lastForm.write(null);
    if (sent.here === here && sent.unsaved) retype(sent);
    if (sent.here === here && (sent.unsaved || afterAct && answer === undefined) && !location.hash) scrollTo(0, sent.scroll);
  }

  for (const button of document.querySelectorAll('[data-close]')) {
    button.hidden = false;
    button.addEventListener('click', () => button.parentElement.remove());
  }

  for (const field of document.querySelectorAll('[type=file][data-limit]')) {
    field.addEventListener('change', () => {
      field.setCustomValidity(field.files[0]?.size > Number(field.dataset.limit) ? field.dataset.tooLarge : '');
      field.reportValidity();
    });
  }

  // A sum that the server worked out is not true once a field has been edited.
  addEventListener('input', (event) => {
    if (event.target.type !== 'search') event.target.form?.querySelector('[data-computed]')?.replaceChildren('…');
  });

  // On a phone the chosen filter may lie beyond the edge of the screen.
  const chosen = document.querySelector('.choices [aria-current]');
  if (chosen) chosen.parentElement.scrollLeft = chosen.offsetLeft - (innerWidth - chosen.offsetWidth) / 2;

  // A page that Back restores, or that was left for a while, would show old sums and an old confirmation.
  addEventListener('pageshow', (event) => event.persisted && location.reload());
  let hiddenAt;
  document.addEventListener('visibilitychange', () => {
    if (document.hidden) return void (hiddenAt = Date.now());
    if (Date.now() - hiddenAt > 5 * minute && answer === undefined && !busy() && navigator.onLine) location.reload();
  });
}
