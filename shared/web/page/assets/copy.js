// Buttons that copy or share. They stay hidden without JavaScript.
'use strict';

async function copy(text) {
  if (navigator.clipboard) {
    try { return await navigator.clipboard.writeText(text); } catch { /* Chat apps' browsers often refuse. */ }
  }
  // An input would drop the line breaks.
  const field = Object.assign(document.createElement('textarea'), { value: text, readOnly: true });
  document.activeElement.after(field);
  field.select();
  const copied = document.execCommand('copy');
  field.remove();
  if (!copied) throw new Error('the browser would not copy');
}

for (const button of document.querySelectorAll('[data-copy]')) {
  const label = [...button.childNodes];
  button.hidden = false;
  button.addEventListener('click', async () => {
    if (button.dataset.share && navigator.share) {
      try { return await navigator.share({ url: button.dataset.share }); } catch (error) {
        if (error.name === 'AbortError') return;
      }
    }
    await copy(button.dataset.copy);
    button.replaceChildren(button.dataset.done);
    setTimeout(() => button.replaceChildren(...label), 2000);
  });
}
