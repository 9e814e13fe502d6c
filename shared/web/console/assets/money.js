// Everything works without this file.
'use strict';
{
  addEventListener('change', ({ target }) => {
    target.form?.querySelector('[data-ticked]')?.replaceChildren(target.form.querySelectorAll(':checked').length);
  });

  for (const button of document.querySelectorAll('[data-print]')) {
    button.hidden = false;
    button.addEventListener('click', () => print());
  }
}
