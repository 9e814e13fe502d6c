// A form that asks nothing new of the owner is sent for them.
document.querySelector('form[data-send-at-once] button')?.click();
